import { Button, Group, Text } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, call } from "../../api/client";
import { count, duration, percent, WAYS } from "../../domain/vocabulary";
import { DataTable } from "../../ui/DataTable";
import { ErrorAlert } from "../../ui/Loaded";
import { NumberField } from "../../ui/NumberField";
import type { PlanProps } from "./NewBatchPage";

/** How many scans a chosen margin of error needs. */
export function SampleSizePlanner({ plan, change }: PlanProps) {
  const [wish, setWish] = useState({ margin: 2, errors: 5, correlation: 0.1 });
  const [asked] = useDebouncedValue(wish, 300);
  const query = {
    dataset: plan.filter.dataset,
    per_scan: plan.per_scan || 1000,
    margin: asked.margin / 100,
    error_rate: asked.errors / 100,
    correlation: asked.correlation,
  };
  const { data, error } = useQuery({
    queryKey: ["plan", query],
    queryFn: () => call(() => api.GET("/api/v1/batches/plan/", { params: { query } })),
    placeholderData: keepPreviousData,
    enabled: asked.margin > 0 && asked.errors > 0,
  });
  const input = (name: keyof typeof wish, label: string, max: number) => (
    <NumberField
      label={label}
      size="xs"
      flex={1}
      max={max}
      defaultValue={wish[name]}
      onChange={(value) => setWish({ ...wish, [name]: value ?? 0 })}
    />
  );
  return (
    <>
      <Group gap="xs">
        {input("margin", "Margin of error (± points)", 50)}
        {input("errors", "Expected error rate (%)", 99)}
        {input("correlation", "Correlation within a patient", 1)}
      </Group>
      <ErrorAlert error={error} />
      {data && (
        <Group justify="space-between" wrap="nowrap">
          <Text size="sm" role="status">
            {!data.reachable &&
              "The dataset has too few scans for this margin, so take more traces from each scan. "}
            Reading {count(data.scans, "scan")} from the whole dataset gives a margin of ±
            {percent(data.margin)}, with one reader per trace.
          </Text>
          <Button variant="default" size="xs" flex="none" onClick={() => change({ sample: data.scans })}>
            Use this sample size
          </Button>
        </Group>
      )}
      {data && (
        <DataTable
          rows={data.ways.map((way) => ({ ...way, id: way.read }))}
          columns={{
            "Way to read": ({ read }) => WAYS[read][0],
            "That sample": ({ hours }) => (hours === null ? "No estimate" : duration(3600 * hours)),
            "The whole dataset": ({ hours_for_all }) => duration(3600 * hours_for_all),
            Pace: ({ pace }) => (pace.measured ? "Measured here" : "Assumed"),
          }}
        />
      )}
    </>
  );
}
