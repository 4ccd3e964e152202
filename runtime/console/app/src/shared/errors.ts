import { hasMessage, t } from "./i18n";
import { reword } from "./reword";

export interface Refusal {
  code: string;
  message: string;
  field?: string;
  [detail: string]: unknown;
}

/** What the server refused, or with status 0 that it could not be reached. */
export class ApiError extends Error {
  readonly code: string;
  readonly field?: string;

  constructor(
    readonly status: number,
    readonly details: Refusal,
  ) {
    super(details.message);
    this.code = details.code;
    this.field = details.field;
  }
}

/** An error in the user's language. A translation may use any key of the refusal, such as {message} or {field}. */
export function errorText(error: unknown): string {
  if (!(error instanceof ApiError)) return error instanceof Error ? error.message : String(error);
  const key = `errors.${error.code}`;
  const message = reword(error.message);
  return hasMessage(key) ? t(key, { ...error.details, message }) : message;
}
