import type en from "./en";

export default {
  title: "审批",
  lead: "需要管理员批准后才会生效的任务改动。",
  request: "申请",
  askedBy: "申请人",
  decidedBy: "处理人",
  waiting: "待审批",
  all: "全部",
  what: { publish: "发布 {job} 的版本 {version}", rollback: "回滚 {job}（版本 {version}）" },
  states: { pending: "待审批", approved: "已批准", declined: "已驳回", withdrawn: "已撤回", superseded: "已被取代" },
  none: { pending: "没有待审批的申请", all: "还没有人提交过申请" },
  policy: {
    label: "编辑者的改动须经管理员批准",
    on: "编辑者的改动须经管理员批准。",
    off: "编辑者可以直接发布，无需审批。",
    hint: "管理员可以在任务设置中为单个任务另行规定。",
  },
  asked: "{user} 于 {time} 提交",
  closed: "{state}：{user}，{time}",
  openJob: "打开任务",
  reply: "回复（可选）",
  approve: "批准并发布",
  decline: "驳回",
  withdraw: "撤回",
  done: { approve: "已批准并发布", decline: "已驳回", withdraw: "已撤回" },
  errors: { request_closed: "这个申请已经处理过了。" },
} satisfies typeof en;
