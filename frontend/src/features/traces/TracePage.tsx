import { useQuery } from "@tanstack/react-query";
import { useParams } from "react-router";
import { api, byId, call } from "../../api/client";
import { ViewerPage } from "../scans/ViewerPage";
import { Flags, Scores } from "./flagsAndScores";
import { PlainStage, TraceBody } from "./TraceBody";

export function TracePage() {
  const id = Number(useParams().id);
  const query = useQuery({
    queryKey: ["record", id],
    queryFn: () => call(() => api.GET("/api/v1/records/{id}/", byId(id))),
  });
  return (
    <ViewerPage
      query={query}
      scanOf={({ scan }) => scan}
      imageSetOf={({ record }) => record.figures}
      titleOf={({ record }) => record.id}
    >
      {({ record, flags, scores }) => (
        <>
          <Scores scores={scores} />
          <TraceBody
            trace={record}
            stage={(stage) => (
              <PlainStage stage={stage}>
                <Flags flags={flags} stage={stage.key} />
              </PlainStage>
            )}
          />
        </>
      )}
    </ViewerPage>
  );
}
