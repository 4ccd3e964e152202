export default {
  navigation: "Main",
  skip: "Skip to the page",
  logOut: "Log out",
  reload: "Reload",
  goHome: "Go to the overview",
  groups: { home: "Home", build: "Build", run: "Run", watch: "Watch", manage: "Manage" },
  themes: { system: "Theme: as the system", light: "Theme: light", dark: "Theme: dark" },
  missing: {
    title: "Page not found",
    why: "There is no page at this address",
    hint: "The link may be mistyped, or out of date.",
  },
  forbidden: {
    title: "No access",
    why: "Your role does not include this page",
    hint: "If you need it, ask an admin to change your role.",
  },
};
