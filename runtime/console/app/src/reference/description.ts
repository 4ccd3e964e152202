// As much of OpenAPI as the console's own description uses.

export interface Shape {
  $ref?: string;
  type?: string;
  format?: string;
  description?: string;
  default?: unknown;
  enum?: unknown[];
  anyOf?: Shape[];
  items?: Shape;
  properties?: Record<string, Shape>;
  required?: string[];
  additionalProperties?: Shape | boolean;
}

type Content = Record<string, { schema: Shape }>;

interface Declared {
  operationId: string;
  summary: string;
  tags: string[];
  "x-role": string;
  parameters?: { name: string; in: string; required: boolean; schema: Shape }[];
  requestBody?: { content: Content };
  responses: Record<string, { content?: Content }>;
}

export interface Description {
  paths: Record<string, Record<string, Declared>>;
  components: { schemas: Record<string, Shape> };
}

export type Operation = Declared & { method: string; path: string };
type Names = Description["components"]["schemas"];

export interface Field {
  path: string;
  type: string;
  isOptional: boolean;
  description?: string;
  default?: unknown;
}

const METHODS = ["GET", "POST", "PUT", "PATCH", "DELETE"];

export function operationsOf({ paths }: Description): Operation[] {
  return Object.entries(paths)
    .flatMap(([path, methods]) =>
      Object.entries(methods).map(([method, declared]) => ({ ...declared, path, method: method.toUpperCase() })),
    )
    .sort((a, b) => a.path.localeCompare(b.path) || METHODS.indexOf(a.method) - METHODS.indexOf(b.method));
}

const resolved = (shape: Shape, names: Names) => (shape.$ref ? names[shape.$ref.replace(/.*\//, "")] : shape);

function typeOf(given: Shape, names: Names): string {
  const shape = resolved(given, names);
  if (shape.anyOf) return shape.anyOf.map((each) => typeOf(each, names)).join(" | ");
  if (shape.enum) return shape.enum.map((choice) => JSON.stringify(choice)).join(" | ");
  if (shape.items) return `array of ${typeOf(shape.items, names)}`;
  if (typeof shape.additionalProperties === "object") return `map of ${typeOf(shape.additionalProperties, names)}`;
  return shape.format ?? shape.type ?? "any";
}

/** Every field within a shape, by a path such as items[].name. */
export function fieldsOf(given: Shape, names: Names, prefix = ""): Field[] {
  const shape = resolved(given, names);
  if (shape.anyOf) return shape.anyOf.flatMap((each) => fieldsOf(each, names, prefix));
  if (shape.items) return fieldsOf(shape.items, names, `${prefix}[]`);
  if (typeof shape.additionalProperties === "object") return fieldsOf(shape.additionalProperties, names, `${prefix}.*`);
  return Object.entries(shape.properties ?? {}).flatMap(([key, inner]) => {
    const path = prefix ? `${prefix}.${key}` : key;
    const { description, default: fallback } = resolved(inner.anyOf?.[0] ?? inner, names);
    const isOptional = !shape.required?.includes(key);
    return [
      { path, type: typeOf(inner, names), isOptional, description, default: fallback },
      ...fieldsOf(inner, names, path),
    ];
  });
}

export interface Part {
  name: "parameters" | "body" | "reply";
  /** The status and the media types. */
  notes: string[];
  fields: Field[];
}

export function partsOf({ parameters, requestBody, responses }: Operation, names: Names): Part[] {
  const fieldsIn = (content?: Content) => fieldsOf(content?.["application/json"]?.schema ?? {}, names);
  const parts: Part[] = [];
  if (parameters) {
    const properties = Object.fromEntries(parameters.map(({ name, schema }) => [name, schema]));
    const required = parameters.filter((each) => each.required).map((each) => each.name);
    parts.push({ name: "parameters", notes: [], fields: fieldsOf({ properties, required }, names) });
  }
  if (requestBody)
    parts.push({ name: "body", notes: Object.keys(requestBody.content), fields: fieldsIn(requestBody.content) });
  const [status, { content }] = Object.entries(responses)[0];
  return [...parts, { name: "reply", notes: [status, ...Object.keys(content ?? {})], fields: fieldsIn(content) }];
}
