import { useQuery } from "@tanstack/react-query";
import { api, call } from "../../api/client";

/** Among the runs that a batch compares, this stands for the dataset's own traces. */
export const REFERENCE = "reference";

/** What a batch on this dataset can compare. */
export function useRunNames(dataset: string): string[] {
  const { data } = useQuery({
    queryKey: ["run names", dataset],
    queryFn: () => call(() => api.GET("/api/v1/runs/", { params: { query: { dataset } } })),
    enabled: !!dataset,
  });
  return [...(data?.results.map(({ name }) => name) ?? []), REFERENCE];
}

export const outputsPath = (run: number, query: Record<string, string>): string =>
  `/runs/${run}?${new URLSearchParams(Object.entries(query).filter(([, value]) => value))}`;

export const percent = (share: number): string => `${(100 * share).toFixed(1)}%`;
