/** The export formats. A new one needs one entry here, and tsc asks for it once the API has the format. */

import type { Schemas } from "../../api/client";

export type Format = Schemas["Export"]["format"];

interface FormatEntry {
  name: string;
  description: string;
  /** Whether one file can hold several batches. */
  combinesBatches?: boolean;
  /** Whether the form asks for a licence, a creator and a web address. */
  isPublished?: boolean;
  /** Whether it is offered only for a batch whose readers check findings. */
  needsFindings?: boolean;
  /** Whether it holds the dataset's own traces, which a blind comparison has none of. */
  needsTraces?: boolean;
  /** Whether it is made from the dataset's page, and not from a batch's. */
  wholeDataset?: boolean;
}

export const FORMATS: Record<Format, FormatEntry> = {
  release: { name: "Release", description: "The whole dataset, with its review applied", wholeDataset: true },
  bundle: {
    name: "Release bundle",
    needsTraces: true,
    description: "A ZIP of the verified traces alone, with a dataset card, licence and checksums",
    combinesBatches: true,
    isPublished: true,
  },
  source: {
    name: "Verified traces",
    needsTraces: true,
    description: "JSON, in the format that they were imported in",
    combinesBatches: true,
  },
  preference: {
    name: "Preference pairs",
    description: "Original and corrected traces, for training with TRL",
    combinesBatches: true,
  },
  stepwise: {
    name: "Stage labels",
    needsTraces: true,
    description: "Whether each stage was sound, for training with TRL",
    combinesBatches: true,
  },
  report: {
    name: "Study report",
    description: "A printable account of the design, readers, flow and results",
  },
  paper: {
    name: "Paper kit",
    needsTraces: true,
    description: "A methods paragraph, tables as CSV and LaTeX, and charts as SVG",
  },
  outcomes: { name: "Outcomes", description: "Each trace's final outcome, as a CSV file" },
  findings: {
    name: "Findings",
    description: "JSON of each list of findings, with its answers and pins",
    needsFindings: true,
  },
  csv: { name: "Verdicts", description: "Every verdict, as a CSV file for Excel" },
  audit: { name: "Audit trail", description: "JSON of every trace, with all its reviews and decisions" },
};
