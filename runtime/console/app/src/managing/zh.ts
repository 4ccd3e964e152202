import type en from "./en";

export default {
  advanced: "高级设置",
  description: "说明",
  name_hint: "可用文字、数字和 _ . -，创建后不可修改。",
  one_a_line: "每行一个",
  choose_file: "选择文件，或拖放到此处",
  used_by: "使用方",
  unused: "未被使用",
  dictionary: "字典 {name}",
  delete_title: "删除 {name}？",
  deleted: "已删除 {name}",
  in_use: "{name} 仍被使用，无法删除：{users}",
  secret: {
    kept: "已保存，留空则不修改",
    stale: "连接信息已变更，请重新输入",
    remove: "清除已保存的{name}",
  },
  choices: {
    on: {
      failed: "运行失败",
      retries: "重试耗尽",
      blocked: "数据被拦截",
      check: "检查未通过",
      jump: "脏数据激增",
    },
  },
  errors: {
    changed_meanwhile: "在你打开之后，有人修改过它。请关闭窗口，查看改动后再试。",
    in_use: "它仍被任务或字典使用，无法删除。",
    secret_needed: "地址或账号已变更，不能沿用已保存的 {field}，请重新输入。",
    setting_needed: "请填写 {field}。",
    password_in_setting: "{field} 中似乎含有账号或密码，请填到专门的输入框中。",
  },
} satisfies typeof en;
