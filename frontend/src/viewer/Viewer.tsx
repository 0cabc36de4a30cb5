import { type ReactNode, useEffect, useLayoutEffect, useState } from "react";
import { createPortal } from "react-dom";
import type { Schemas } from "../api/client";
import { PLANES } from "../domain/geometry";
import { KeyButton } from "../keymap/KeyButton";
import { useKeys } from "../keymap/useKeys";
import { useSelector, useStore } from "../ui/useStore";
import { Coverage } from "./Coverage";
import { ImageSet } from "./ImageSet";
import type { Mark } from "./Marks";
import { Pane } from "./Pane";
import { Toolbar } from "./Toolbar";
import { toolsFor } from "./tools";
import { type SetImage, ViewerStore } from "./ViewerStore";
import type { Scan, Volume } from "./Volume";
import "./viewer.css";

/** With a `reader`, the record of what they have seen outlasts a reload. */
export function useView(reader?: string): ViewerStore {
  const [view] = useState(() => new ViewerStore(new Coverage(reader)));
  useEffect(() => {
    addEventListener("pagehide", view.coverage.save);
    return () => {
      removeEventListener("pagehide", view.coverage.save);
      view.coverage.save();
      view.close();
    };
  }, [view]);
  return view;
}

export interface Props {
  view: ViewerStore;
  scan: Schemas["Scan"];
  /** Given in place of a volume. */
  imageSet?: readonly SetImage[] | null;
  pins?: readonly Mark[];
  /** The page's own toolbar buttons: one beside the measuring tools, and any others at the right. */
  pinButton?: ReactNode;
  end?: ReactNode;
  /** Said below the cause when the scan cannot be shown. */
  advice?: ReactNode;
}

export function Viewer(props: Props) {
  const { view, imageSet } = props;
  const secondWindow = useSelector(view, (state) => state.secondWindow);
  useKeys({
    shortcuts: toolsFor(!!imageSet)
      .flatMap((tool) => tool.actions ?? [])
      .map((action) => ({ ...action, group: "Viewer", run: () => action.run(view) })),
    leave: () => !!(view.state.tool || view.state.pinRequest) && view.requestPin(null),
  });
  const viewer = (
    <div className="viewer">
      {imageSet ? <ImageSet {...props} imageSet={imageSet} /> : <Slices {...props} />}
    </div>
  );
  return secondWindow ? createPortal(viewer, secondWindow.document.body) : viewer;
}

function Slices(props: Props) {
  const { view, scan } = props;
  useLayoutEffect(() => view.open(scan.id, scan.content), [view, scan]);

  const volume = useSelector(view, (state) => (state.scanId === scan.id ? state.volume : null));
  return volume && <Opened {...props} volume={volume} />;
}

function Opened({ view, scan: asked, volume, pins, pinButton, end, advice }: Props & { volume: Volume }) {
  const { scan, fault, preparing, offline } = useStore(volume);
  const back = volume.id !== asked.id && (
    <KeyButton className="outlined" onClick={() => view.switchTo(asked.id)}>
      Back to {asked.name}
    </KeyButton>
  );
  const notices = [
    ...(scan?.warnings ?? []),
    ...(offline ? ["The server cannot be reached. Trying again…"] : []),
  ];
  return (
    <>
      <Toolbar view={view} scan={scan} pinButton={pinButton} end={end} />
      {(back || notices.length > 0) && (
        <div className="viewer-notices" role="status">
          {notices.map((notice) => (
            <span key={notice}>⚠ {notice}</span>
          ))}
          {back && <span>This is another reconstruction of the same examination. {back}</span>}
        </div>
      )}
      {fault ? (
        <div className="viewer-message" role="alert">
          <strong>This scan cannot be shown</strong>
          <p>{fault}</p>
          {!back && advice}
        </div>
      ) : scan ? (
        <Panes key={`${scan.id} ${scan.content}`} view={view} scan={scan} pins={pins} />
      ) : (
        <div className="viewer-message" role="status">
          {preparing !== null && (
            <>
              <strong>Preparing the scan…</strong>
              <progress value={preparing || undefined} />
            </>
          )}
        </div>
      )}
    </>
  );
}

function Panes({ view, scan, pins = [] }: { view: ViewerStore; scan: Scan; pins?: readonly Mark[] }) {
  const { indices, main, alone, measurements } = useStore(view);
  const marks = [...pins, ...measurements.map((place) => ({ place }))];
  return (
    <div className="panes" data-alone={alone}>
      {indices &&
        PLANES.filter((plane) => !alone || plane === main).map((plane) => (
          <Pane key={plane} view={view} scan={scan} plane={plane} index={indices[plane]} marks={marks} />
        ))}
    </div>
  );
}
