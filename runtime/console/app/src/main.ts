import "element-plus/dist/index.css";
import "element-plus/theme-chalk/dark/css-vars.css";
import "./shell/tokens.css";
import "./shell/base.css";
import ElementPlus from "element-plus";
import { createApp } from "vue";
import { i18n } from "./shared/i18n";
import ConsoleApp from "./shell/ConsoleApp.vue";
import { router } from "./shell/router";

createApp(ConsoleApp).use(i18n).use(router).use(ElementPlus).mount("#app");
