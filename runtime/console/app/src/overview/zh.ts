import type en from "./en";

export default {
  title: "总览",
  lead: "各任务的当前状况。日期和时间按 {zone} 时区计算。",
  today: { rows: "今日行数", dirty: "今日脏数据", share: "今日脏数据占比", troubled: "今日失败或被拦截" },
  yesterday: "昨日：{figure}",
  attention: "需要处理",
  calm: "一切正常，没有需要处理的事项。",
  streams: { failed: "流任务出错，已停止运行", retrying: "流任务出错，即将自动重启", stopped: "流任务已停止" },
  stoppedBy: "由 {by} 停止。",
  openStreams: "查看流任务",
  approval: "待审批",
  awaits: "{by} 提交的版本 {version} 正在等待审批",
  openApprovals: "查看审批",
  running: "正在运行",
  idle: "当前没有任务在运行。",
  queued: "{n} 个在排队",
  next: "即将运行",
  unscheduled: "没有启用的调度。",
  guide: {
    title: "四步完成第一次数据清洗",
    done: "已完成",
    ask: { admin: "这一步需要管理员完成。", editor: "这一步需要编辑者完成。" },
    has_datasource: {
      title: "登记数据在哪里",
      text: "把目录、数据库或 Kafka 集群登记为数据源，任务通过它读写数据。",
      action: "添加数据源",
    },
    has_job: {
      title: "搭建任务",
      text: "在画布上把来源、规则（例如“手机号校验”）和目标连起来。",
      action: "搭建任务",
    },
    has_published: {
      title: "试运行并发布",
      text: "用样本看看哪些行能通过、其余的为什么被拒绝。任务发布并运行之前不会写入任何数据。",
      action: "打开任务",
    },
    has_run: { title: "运行", text: "立即运行，或者设置调度。此后本页会显示它的运行状况。", action: "打开任务" },
  },
} satisfies typeof en;
