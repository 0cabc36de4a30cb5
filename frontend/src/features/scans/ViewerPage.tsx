import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useNavigate } from "react-router";
import type { Schemas } from "../../api/client";
import { KeyButton } from "../../keymap/KeyButton";
import { ErrorAlert } from "../../ui/Loaded";
import { useView, Viewer } from "../../viewer/Viewer";
import type { ViewerStore } from "../../viewer/ViewerStore";
import { Page, TopBar } from "../layout/Page";

interface Props<Data> {
  query: UseQueryResult<Data>;
  /** With none, the panel stands alone. */
  scanOf(data: Data): Schemas["Scan"] | null;
  imageSetOf?(data: Data): Schemas["Trace"]["figures"];
  titleOf(data: Data): string;
  children(data: Data, view: ViewerStore): ReactNode;
}

/** An admin's view of something beside its scan, laid out as the reading screen is. */
export function ViewerPage<Data>({
  query: { data, error },
  scanOf,
  imageSetOf,
  titleOf,
  children,
}: Props<Data>) {
  const view = useView();
  const navigate = useNavigate();
  if (!data) {
    return error ? (
      <Page title="Not found">
        <ErrorAlert error={error} />
      </Page>
    ) : (
      <TopBar title="Loading" />
    );
  }
  const scan = scanOf(data);
  return (
    <div className="workspace">
      <TopBar title={titleOf(data)} />
      {scan && <Viewer view={view} scan={scan} imageSet={imageSetOf?.(data)} />}
      <main className="panel">
        <div className="panel-title">
          <KeyButton className="quiet" onClick={() => navigate(-1)}>
            ‹ Back
          </KeyButton>
          <h1>{titleOf(data)}</h1>
        </div>
        {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, and may hold nothing else to focus */}
        <div className="panel-body" tabIndex={0}>
          {children(data, view)}
        </div>
      </main>
    </div>
  );
}
