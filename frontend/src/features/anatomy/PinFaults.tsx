import { KeyButton } from "../../keymap/KeyButton";

export interface ShownFault {
  message: string;
  /** The words of the correction, and how to take it. */
  offer?: { words: string; take(): void };
}

/** Where a pin says something other than its words do. */
export function PinFaults({ faults, keyed }: { faults: readonly ShownFault[]; keyed: boolean }) {
  const first = faults.find(({ offer }) => offer);
  return faults.map((fault) => (
    <p key={fault.message} className="remark pin-fault" role="status">
      <span>⚠ {fault.message}</span>
      {fault.offer && (
        <KeyButton
          command="takePinCorrection"
          hint={keyed && fault === first ? undefined : false}
          className="outlined"
          onClick={fault.offer.take}
        >
          Change to “{fault.offer.words}”
        </KeyButton>
      )}
    </p>
  ));
}

export const takeFirst = (faults: readonly ShownFault[]): void =>
  faults.find(({ offer }) => offer)?.offer?.take();
