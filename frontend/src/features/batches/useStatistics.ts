import { useThrottledValue } from "@mantine/hooks";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import type { Schemas } from "../../api/client";

const MS_A_READ = 0.3;

/** Figures read every verdict, so a large batch's are fetched less often while it keeps changing. */
export function useStatistics<Data>(
  batch: Schemas["BatchDetail"],
  name: unknown,
  fetch: () => Promise<Data>,
) {
  const stamp = useThrottledValue(batch.stamp, batch.pace.done * MS_A_READ);
  return useQuery({
    queryKey: ["figures", batch.id, name, stamp],
    queryFn: fetch,
    placeholderData: keepPreviousData,
  });
}
