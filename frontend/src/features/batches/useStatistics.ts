import { useThrottledValue } from "@mantine/hooks";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import type { Schemas } from "../../api/client";

const MS_A_READ = 0.3;

/** Statistics are computed from every verdict, so a large batch that keeps changing refreshes them less often. */
export function useStatistics<Data>(
  batch: Schemas["BatchDetail"],
  name: unknown,
  fetch: () => Promise<Data>,
) {
  const stamp = useThrottledValue(batch.stamp, batch.pace.done * MS_A_READ);
  return useQuery({
    queryKey: ["statistics", batch.id, name, stamp],
    queryFn: fetch,
    placeholderData: keepPreviousData,
  });
}
