import type en from "./en";

export default {
  navigation: "主导航",
  skip: "跳到页面内容",
  logOut: "退出登录",
  reload: "重新加载",
  goHome: "返回总览",
  groups: { home: "首页", build: "构建", run: "运行", watch: "监控", manage: "管理" },
  themes: { system: "主题：跟随系统", light: "主题：浅色", dark: "主题：深色" },
  missing: { title: "页面不存在", why: "此地址没有对应的页面", hint: "链接可能有误，或已经失效。" },
  forbidden: { title: "无权访问", why: "你的角色无法查看此页面", hint: "如有需要，请联系管理员调整你的角色。" },
} satisfies typeof en;
