import {
  Aim,
  Brush,
  Clock,
  Coin,
  Connection,
  CopyDocument,
  Cpu,
  Download,
  EditPen,
  Finished,
  Hide,
  Iphone,
  Money,
  Notebook,
  Operation,
  Scissor,
  Share,
  Switch,
  Warning,
} from "@element-plus/icons-vue";
import type { Component } from "vue";
import type { Kind } from "./model/graph";

export const OF_KINDS: Record<Kind, Component> = {
  source: Coin,
  rule: Operation,
  check: Finished,
  target: Download,
  dirty: Warning,
};

export const OF_RULES = new Map<string, Component>(
  Object.entries({
    match: Aim,
    time: Clock,
    money: Money,
    phone: Iphone,
    dedup: CopyDocument,
    fill: Brush,
    trim: Scissor,
    mask: Hide,
    lookup: Notebook,
    join: Connection,
    route: Share,
    rename: EditPen,
    cast: Switch,
    lua: Cpu,
  }),
);
