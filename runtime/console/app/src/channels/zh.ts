import type en from "./en";

export default {
  title: "告警渠道",
  lead: "运行失败、检查未通过或脏数据激增时，通知发往哪里。",
  new: "新建渠道",
  type: "类型",
  all_jobs: "所有任务",
  default_choice: "接收所有任务的告警，即使任务没有指定它",
  test: "发送测试",
  passed: "测试消息已发出。",
  failed: "测试消息未能送达。",
  deleting: "此后不再向它发送告警。正在运行的流在重启前仍会使用它。",
  empty: "还没有告警渠道",
  empty_for_admin: "添加群机器人、邮箱或 Webhook，任务出问题时就有人知道。",
  empty_for_others: "请联系管理员添加，任务出问题时就有人知道。",
  types: { dingtalk: "钉钉", feishu: "飞书", wecom: "企业微信", slack: "Slack", email: "邮件", webhook: "Webhook" },
} satisfies typeof en;
