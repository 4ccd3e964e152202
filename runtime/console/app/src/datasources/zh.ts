import en from "./en";

export default {
  title: "数据源",
  lead: "任务可以读写的目录、数据库和服务。",
  new: "新建数据源",
  kind: "类型",
  rights: "权限",
  may: { read: "读取", write: "写入", publish: "发布字典" },
  read_only: "只读",
  read_only_choice: "只读：不允许任何写入",
  sql_choice: "允许编辑者编写 SQL 查询",
  sql_warning: "查询可以读到该账号有权读取的一切，不限于某个库或模式。请使用权限尽量小的账号。",
  test: "测试连接",
  test_short: "测试",
  passed: "连接成功。",
  failed: "连接失败。",
  deleting: "控制台将删除它的设置和密码，数据本身不受影响。",
  empty: "还没有数据源",
  empty_for_admin: "每个任务都需要数据源。可以先添加一个文件目录或数据库。",
  empty_for_others: "每个任务都需要数据源。请联系管理员添加你需要的目录或数据库。",
  kinds: { ...en.kinds, folder: "文件目录", delta: "Delta 表" },
  errors: { cannot_list: "无法列出内容：{message}" },
} satisfies typeof en;
