import type en from "./en";

export default {
  title: "规则包",
  lead: "任务可用的规则和检查。安装规则包后，其中的规则会自动出现在画布上。",
  origins: { builtin: "内置", machine: "本机安装", console: "已安装" },
  about: { builtin: "随 djlua 一起提供。", machine: "在控制台之外安装于本机。" },
  installed_by: "由 {name} 安装于",
  kinds: { check: "检查", source: "来源", target: "目标" },
  problem: "加载失败：{problem}",
  options_of: "{name} 的选项",
  columns: { option: "选项", takes: "取值", default: "默认值", meaning: "含义" },
  required: "必填",
  examples: "示例",
  deleting: "其中的规则将从画布上消失，用到它们的旧版本任务将无法再运行。",
  install: {
    title: "安装规则包",
    action: "测试并安装",
    file: "Rock 文件",
    hint: "由“djlua pack build”生成的 .rock 文件。全部示例通过后才会安装，并替换其他版本。",
    trust: "规则包是代码，拥有与控制台相同的权限。请只安装你信任的规则包。",
    done: "已安装 {name} {version}",
  },
  errors: {
    not_a_pack: "文件须保留构建时的名称，如 djlua-rules-acme-0.1.0-1.all.rock。",
    builtin_pack: "内置规则包不能在这里替换或删除。",
    pack_failed: "规则包未通过测试，没有安装。",
  },
} satisfies typeof en;
