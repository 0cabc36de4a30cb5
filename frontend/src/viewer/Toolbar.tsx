import type { ReactNode } from "react";
import { KeyButton } from "../keymap/KeyButton";
import { KEYMAP } from "../keymap/keymap";
import { useSelector } from "../ui/useStore";
import { commandsOf } from "./commands";
import { PRESETS, type ViewerState, type ViewerStore } from "./ViewerStore";
import type { Scan } from "./Volume";

const SLABS = [5, 10, 15, 20, 30, 50];

interface Props {
  view: ViewerStore;
  scan: Scan | null;
  /** The page's own buttons: after the tools, and at the far end. */
  tools?: ReactNode;
  end?: ReactNode;
}

interface ToolProps {
  view: ViewerStore;
  command: keyof ReturnType<typeof commandsOf>;
  on?: (state: ViewerState) => boolean;
  children?: ReactNode;
}

export function Tool({ view, command, on, children }: ToolProps) {
  const pressed = useSelector(view, (state) => on?.(state));
  return (
    <KeyButton command={command} pressed={pressed} onClick={commandsOf(view)[command]}>
      {children ?? KEYMAP[command].label}
    </KeyButton>
  );
}

export function Toolbar({ view, scan, tools, end }: Props) {
  const projection = useSelector(view, (state) => state.projection);
  const slab = useSelector(view, (state) => state.slab);
  return (
    <div className="toolbar" role="toolbar" aria-label="Viewer">
      {(["soft", "lung", "bone"] as const).map((name) => (
        <Tool
          key={name}
          view={view}
          command={name}
          on={({ window }) => window.center === PRESETS[name].center && window.width === PRESETS[name].width}
        />
      ))}
      <hr />
      <Tool view={view} command="measure" on={({ tool }) => tool === "length"} />
      <Tool view={view} command="region" on={({ tool }) => tool === "region"}>
        Region{scan?.unit === "" ? "" : " HU"}
      </Tool>
      {tools}
      <hr />
      <Tool view={view} command="projection" on={(state) => state.projection !== "slice"}>
        {projection === "minip" ? "MinIP" : "MIP"}
      </Tool>
      {projection !== "slice" && (
        <Choice label="Slab thickness" value={slab} onChange={(slab) => view.set({ slab })}>
          {SLABS.map((millimetres) => (
            <option key={millimetres} value={millimetres}>
              {millimetres} mm
            </option>
          ))}
        </Choice>
      )}
      <Tool view={view} command="cine" on={({ cine }) => cine} />
      <Tool view={view} command="invert" on={({ inverted }) => inverted} />
      <Tool view={view} command="layout" on={({ alone }) => alone}>
        Layout
      </Tool>
      <Tool view={view} command="reset">
        Reset
      </Tool>
      <span className="spacer" />
      {scan && scan.reconstructions.length > 1 && (
        <Choice label="Reconstruction" value={scan.id} onChange={(id) => view.switchTo(id)}>
          {scan.reconstructions.map(({ id, name }) => (
            <option key={id} value={id}>
              {name}
            </option>
          ))}
        </Choice>
      )}
      {end}
      <Detach view={view} />
    </div>
  );
}

export function Detach({ view }: { view: ViewerStore }) {
  return (
    <Tool view={view} command="detach" on={({ secondWindow }) => !!secondWindow}>
      <svg width="16" height="16" viewBox="0 0 16 16" fill="none" stroke="currentColor" role="img">
        <title>Second window</title>
        <path d="M5.500 5.500v-3h9v7h-4M1.500 5.500h9v8h-9z" strokeLinejoin="round" />
      </svg>
    </Tool>
  );
}

/** A native list, which also works in the second window. It gives the keys back once a choice is made. */
function Choice(props: { label: string; value: number; onChange(value: number): void; children: ReactNode }) {
  return (
    <select
      aria-label={props.label}
      title={props.label}
      value={props.value}
      onChange={({ currentTarget }) => {
        props.onChange(Number(currentTarget.value));
        currentTarget.blur();
      }}
    >
      {props.children}
    </select>
  );
}
