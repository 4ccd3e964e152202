import type { Trial } from "@/canvas/types";

interface Summary {
  join_input_rows?: { left: number };
  join_matched_rows?: number;
  join_unmatched_left_rows?: number;
  ambiguous_left_rows?: number;
  missing_field_rows?: number;
}

export function joinFigures(join: Trial["joins"][number]) {
  const summary = join.summary as Summary;
  const matched = summary.join_matched_rows ?? 0;
  return {
    rate: matched / (summary.join_input_rows?.left ?? 0),
    matched,
    unmatched: summary.join_unmatched_left_rows,
    ambiguous: summary.ambiguous_left_rows,
    keyless: summary.missing_field_rows,
  };
}
