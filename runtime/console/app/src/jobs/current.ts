// The job whose page is open, for the parts of that page that change it.
import { inject, type InjectionKey, type Ref } from "vue";
import type { JobDetail } from "@/canvas/types";

export interface CurrentJob {
  job: Ref<JobDetail>;
  reload: () => Promise<void>;
}

export const CURRENT_JOB: InjectionKey<CurrentJob> = Symbol("job");
export const useCurrentJob = (): CurrentJob => inject(CURRENT_JOB) as CurrentJob;
