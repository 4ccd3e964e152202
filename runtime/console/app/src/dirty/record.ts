import type { Schema } from "@/shared/api";

export type Row = Schema<"DirtyRow">;

/** The column that a record blames. A path such as `items[1].sku` blames the field that it starts in. */
export function faultOf({ field, cells }: Row): string | undefined {
  if (field === undefined || cells.some((cell) => cell.name === field)) return field;
  return field.split(/[.[]/)[0];
}

/** Base64 as pairs of hexadecimal digits. What is not base64, being masked or edited, is given back. */
export function hexOf(base64: string): string {
  try {
    return [...atob(base64)].map((byte) => byte.charCodeAt(0).toString(16).padStart(2, "0")).join(" ");
  } catch {
    return base64;
  }
}

export const contentOf = ({ text = "", is_bytes }: Row) => (is_bytes ? hexOf(text) : text);

/** A record's time, unless someone has edited it into something else. */
export const timeOf = ({ time }: Row) => (time && !Number.isNaN(Date.parse(time)) ? time : undefined);
