export default {
  name: "User name",
  password: "Password",
  again: "Type it again",
  differ: "The two passwords differ.",
  passwordHint: "At least {count} characters. A few unrelated words work well.",
  login: { title: "Log in", lead: "Build, try, schedule and watch your cleaning jobs." },
  expired: {
    title: "Your session has ended",
    lead: "Log in again to carry on. Nothing on this page is lost.",
    other: "Log in as someone else",
  },
  setup: {
    title: "Welcome to djlua",
    lead: "Make the first admin. You can add the others afterwards.",
    needsLink: "This console has no admin yet. To make one, open the link that “djlua serve” printed when it started.",
    action: "Make the admin",
  },
  own: { title: "Your account" },
};
