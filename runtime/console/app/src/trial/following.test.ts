import assert from "node:assert/strict";
import { it } from "node:test";
import { effectScope, nextTick, ref } from "vue";
import { useFollowing } from "./following";

const settle = () => nextTick().then(() => new Promise((resolve) => setTimeout(resolve)));

it("asks one question at a time, skips those that were overtaken, and drops stale answers", async () => {
  const key = ref<string | undefined>("a");
  const asked: { key?: string; answer: (reply: string) => void; fail: (error: Error) => void }[] = [];
  const taken: (string | undefined)[] = [];
  const ask = () => new Promise<string>((answer, fail) => asked.push({ key: key.value, answer, fail }));
  const scope = effectScope();
  const following = scope.run(() =>
    useFollowing(
      () => key.value,
      ask,
      (reply) => taken.push(reply),
      0,
    ),
  );

  for (const next of ["b", "c"]) {
    await settle();
    key.value = next;
  }
  await settle();
  assert.equal(asked.length, 1);
  asked[0].fail(new Error("stale"));
  await settle();
  assert.deepEqual(
    [asked.map((each) => each.key), following?.error.value, following?.isBehind.value],
    [["a", "c"], undefined, true],
  );
  asked[1].answer("for c");
  await settle();
  assert.deepEqual([taken, following?.isBehind.value], [["for c"], false]);

  key.value = "d";
  await settle();
  scope.stop();
  asked[2].answer("for d");
  await settle();
  assert.deepEqual(taken, ["for c"]);
});
