import { api, ok } from "@/shared/api";

/** The parameters that a job names, apart from those that the console gives by itself. */
export async function parametersOf(id: number): Promise<string[]> {
  const job = await ok(api.GET("/api/jobs/{id}", { params: { path: { id } } }));
  return job.params.filter((name) => !name.startsWith("system."));
}
