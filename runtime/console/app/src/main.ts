import "element-plus/dist/index.css";
import "element-plus/theme-chalk/dark/css-vars.css";
import "./shell/tokens.css";
import "./shell/base.css";
import ElementPlus from "element-plus";
import { createApp } from "vue";
import { i18n } from "./shared/i18n";
import ConsoleApp from "./shell/ConsoleApp.vue";
import { router } from "./shell/router";

// While an input method offers characters, Esc, Enter and the arrows are its own, and must close or move nothing.
addEventListener("keydown", (event) => event.isComposing && event.stopPropagation(), { capture: true });

createApp(ConsoleApp).use(i18n).use(router).use(ElementPlus).mount("#app");
