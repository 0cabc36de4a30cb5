import { useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import { useParams } from "react-router";
import { api, byId, call, type Schemas } from "../../api/client";
import type { ViewerStore } from "../../viewer/ViewerStore";
import { useLinkedTexts } from "../anatomy/useStageAnatomy";
import { ViewerPage } from "../scans/ViewerPage";
import { Scores } from "./flagsAndScores";
import { useLinkedSentence } from "./SentenceLink";
import { PlainStage, TraceBody } from "./TraceBody";

export function TracePage() {
  const id = Number(useParams().id);
  const query = useQuery({
    queryKey: ["record", id],
    queryFn: () => call(() => api.GET("/api/v1/records/{id}/", byId(id))),
  });
  useEffect(() => {
    if (query.isSuccess) document.querySelector(".linked")?.scrollIntoView({ block: "center" });
  }, [query.isSuccess]);
  return (
    <ViewerPage
      query={query}
      scanOf={({ scan }) => scan}
      imageSetOf={({ record }) => record.figures}
      titleOf={({ record }) => record.id}
    >
      {(shown, view) => <Stages shown={shown} view={view} />}
    </ViewerPage>
  );
}

function Stages({
  shown: { record, flags, scores },
  view,
}: {
  shown: Schemas["RecordDetail"];
  view: ViewerStore;
}) {
  const anatomy = useLinkedTexts(
    view,
    record.stages.map(({ text }) => text),
  );
  const sentence = useLinkedSentence();
  const linkedIn = (text: string) => {
    const start = sentence ? text.indexOf(sentence) : -1;
    return sentence && start >= 0 ? [{ start, end: start + sentence.length, kind: "linked" }] : [];
  };
  return (
    <>
      <Scores scores={scores} />
      <TraceBody
        trace={record}
        stage={(stage, at) => (
          <PlainStage
            stage={stage}
            flags={flags}
            highlights={[...linkedIn(stage.text), ...anatomy.highlightsOn(at)]}
            onClick={(event) => anatomy.onClick(at, event)}
          />
        )}
      />
    </>
  );
}
