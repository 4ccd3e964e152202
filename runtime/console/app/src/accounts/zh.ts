import type en from "./en";

export default {
  name: "用户名",
  password: "密码",
  again: "再输入一次",
  differ: "两次输入的密码不一致。",
  passwordHint: "至少 {count} 个字符。可以用几个互不相关的词。",
  login: { title: "登录", lead: "构建、试运行、调度并监控你的清洗任务。" },
  expired: { title: "登录已过期", lead: "请重新登录以继续，此页面上的内容不会丢失。", other: "使用其他账户登录" },
  setup: {
    title: "欢迎使用 djlua",
    lead: "请先创建第一位管理员，之后可以再添加其他用户。",
    needsLink: "此控制台还没有管理员。请打开“djlua serve”启动时输出的链接来创建。",
    action: "创建管理员",
  },
  own: { title: "我的账户" },
} satisfies typeof en;
