import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { api, call, type Schemas } from "../../api/client";
import { CHECKS, number, taskTypeName } from "../../domain/vocabulary";

export type Filter = Partial<Schemas["BatchFilterRequest"]>;

export const useDatasets = () =>
  useQuery({ queryKey: ["datasets"], queryFn: () => call(() => api.GET("/api/v1/datasets/")) });

export const useRecords = (
  query: Omit<Filter, "ids" | "conflicts"> & { page?: number; page_size?: number },
) =>
  useQuery({
    queryKey: ["records", query],
    queryFn: () => call(() => api.GET("/api/v1/records/", { params: { query } })),
    placeholderData: keepPreviousData,
    enabled: !!(query.dataset || query.scan),
  });

/** `chosen` is among them even if the dataset has none of it, so that no filter is on unseen. */
export function taskTypeChoices(
  dataset?: Schemas["Dataset"],
  chosen?: string,
): { value: string; label: string }[] {
  const types = Object.entries({ ...(chosen && { [chosen]: 0 }), ...dataset?.task_types });
  return [
    { value: "", label: "All task types" },
    ...types.map(([value, records]) => ({ value, label: `${taskTypeName(value)} (${number(records)})` })),
  ];
}

export const SCAN_CHOICES = [
  { value: "", label: "With or without a scan" },
  { value: "true", label: "Scan can be shown" },
  { value: "false", label: "Scan cannot be shown" },
];
export const hasScan = (choice?: string): boolean | undefined => (choice ? choice === "true" : undefined);

export const FLAG_CHOICES = Object.entries({
  "": "Flagged or not",
  any: "Flagged",
  ...CHECKS,
  scored: "Scored",
  passing: "Passes a rubric",
  low_score: "Below a rubric's threshold",
  unscorable: "No readable score",
}).map(([value, label]) => ({ value, label }));
