import assert from "node:assert/strict";
import { test } from "node:test";
import { pastedRows } from "./pasted";

test("cells that are copied from a spreadsheet keep their quotes, tabs and line breaks", () => {
  assert.deepEqual(pastedRows('01\t现金\r\n\t\r\n02\t"支付宝""花呗""\n分期"\r\n03\t\r\n'), [
    ["01", "现金"],
    ["02", '支付宝"花呗"\n分期'],
    ["03", ""],
  ]);
  assert.deepEqual(pastedRows('27" 显示器\n"新"款\t"a\tb"'), [['27" 显示器'], ['"新"款', "a\tb"]]);
  assert.deepEqual(pastedRows(""), []);
});
