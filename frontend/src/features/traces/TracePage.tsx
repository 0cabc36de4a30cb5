import { useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import { useParams } from "react-router";
import { api, byId, call } from "../../api/client";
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
  const sentence = useLinkedSentence();
  const linkedIn = (text: string) => {
    const start = sentence ? text.indexOf(sentence) : -1;
    return sentence && start >= 0 ? [{ start, end: start + sentence.length, kind: "linked" }] : [];
  };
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
      {({ record, flags, scores }) => (
        <>
          <Scores scores={scores} />
          <TraceBody
            trace={record}
            stage={(stage) => <PlainStage stage={stage} flags={flags} highlights={linkedIn(stage.text)} />}
          />
        </>
      )}
    </ViewerPage>
  );
}
