import type { Schema } from "@/shared/api";

const PAUSE_MS = 1000;

/** How soon to look again: only while Redis is behind. */
export function pauseFor(dictionaries: (Schema<"Dictionary"> | undefined)[] = []): number | false {
  return dictionaries.some((each) => each?.publication && each.publication.state !== "published") && PAUSE_MS;
}
