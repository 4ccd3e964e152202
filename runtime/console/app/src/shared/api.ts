import createClient from "openapi-fetch";
import { ApiError, type Refusal } from "./errors";
import type { components, operations, paths } from "./openapi";
import { session, untilLoggedInAgain, user, type Session } from "./session";

export { ApiError, errorText } from "./errors";

type Json<T> = T extends { content: { "application/json": infer Content } } ? Content : never;
type Successes<T> = T[keyof T & (200 | 201 | 202)];

/** A type that the server names, such as Schema<"User">. */
export type Schema<Name extends keyof components["schemas"]> = components["schemas"][Name];
/** The reply and the body of a route, by its name, such as Reply<"list_users">. */
export type Reply<Name extends keyof operations> = Json<Successes<operations[Name]["responses"]>>;
export type Body<Name extends keyof operations> = Json<operations[Name]["requestBody"]>;

const SESSION_PATH = "/api/session";

async function attempt(request: Request): Promise<Response> {
  const copy = request.clone();
  const token = session.value?.csrf_token;
  if (token && copy.method !== "GET") copy.headers.set("X-CSRF-Token", token);
  try {
    return await fetch(copy);
  } catch (error) {
    if (request.signal.aborted) throw error;
    throw new ApiError(0, { code: "unreachable", message: String(error) });
  }
}

async function refusalOf(response: Response): Promise<ApiError> {
  const body: { error?: Refusal } | null = await response.json().catch(() => null);
  const unexplained = { code: "unexplained", message: `${response.status} ${response.statusText}` };
  return new ApiError(response.status, body?.error ?? unexplained);
}

/** Whether a refusal came from a session that had ended or been replaced in another tab, and which now works again. */
async function renewSession(refused: Response, tokenSent: Session["csrf_token"] | undefined): Promise<boolean> {
  if (!user.value || (refused.status !== 401 && refused.status !== 403)) return false;
  const reply = await attempt(new Request(SESSION_PATH));
  if (!reply.ok) return false;
  const current: Session = await reply.json();
  if (current.user?.id !== user.value.id) await untilLoggedInAgain();
  else if (current.csrf_token !== tokenSent) session.value = current;
  else return false;
  return true;
}

/** Like fetch, but throws an ApiError for any refusal, and outlasts the end of a session. */
export async function send(request: Request): Promise<Response> {
  const isAboutSession = new URL(request.url).pathname === SESSION_PATH;
  for (;;) {
    const tokenSent = session.value?.csrf_token;
    const response = await attempt(request);
    if (response.ok) return response;
    const isFinal = isAboutSession && response.status === 401;
    if (isFinal || !(await renewSession(response, tokenSent))) throw await refusalOf(response);
  }
}

export const api = createClient<paths>({ fetch: send });

/** The reply of a call, as in `await ok(api.GET("/api/users"))`. */
export async function ok<Data>(call: Promise<{ data?: Data }>): Promise<Data> {
  return (await call).data as Data;
}

/** Sends a file as the body of a request, and gives the JSON reply. */
export async function upload<Data>(address: string, file: Blob, method = "POST"): Promise<Data> {
  const headers = { "Content-Type": "application/octet-stream" };
  const response = await send(new Request(address, { method, headers, body: file }));
  return response.status === 204 ? (undefined as Data) : response.json();
}

/** Saves a reply as a file, under the name that the server gives it. */
export async function download(address: string, init?: RequestInit): Promise<void> {
  const response = await send(new Request(address, init));
  const disposition = response.headers.get("Content-Disposition") ?? "";
  const encoded = disposition.match(/filename\*=UTF-8''([^;]+)/i)?.[1];
  const link = document.createElement("a");
  link.download = encoded ? decodeURIComponent(encoded) : (disposition.match(/filename="([^"]*)"/)?.[1] ?? "");
  link.href = URL.createObjectURL(await response.blob());
  link.click();
  URL.revokeObjectURL(link.href);
}
