import { skipToken, useQuery } from "@tanstack/react-query";
import { api, byId, call } from "../../api/client";

export const useKnownFindings = () =>
  useQuery({ queryKey: ["known findings"], queryFn: () => call(() => api.GET("/api/v1/findings/")) });

/** It is asked for again until it is complete. */
export const useFindingSummary = (dataset?: number) =>
  useQuery({
    queryKey: ["finding summary", dataset],
    queryFn: dataset
      ? () => call(() => api.GET("/api/v1/datasets/{id}/findings/", byId(dataset)))
      : skipToken,
    refetchInterval: ({ state }) => (state.data?.pending ? 3000 : false),
  });
