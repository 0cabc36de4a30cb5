import { Route, Routes } from "react-router";
import { LogPage } from "../features/accounts/LogPage";
import { PeoplePage } from "../features/accounts/PeoplePage";
import { BatchesPage } from "../features/batches/BatchesPage";
import { BatchPage } from "../features/batches/BatchPage";
import { FindingsListPage } from "../features/batches/FindingsListPage";
import { ItemPage } from "../features/batches/ItemPage";
import { NewBatchPage } from "../features/batches/NewBatchPage";
import { FindingsPage } from "../features/findings/FindingsPage";
import { JobsPage } from "../features/jobs/JobsPage";
import { OutputsPage } from "../features/runs/OutputsPage";
import { RunsPage } from "../features/runs/RunsPage";
import { ScanPage } from "../features/scans/ScanPage";
import { ScansPage } from "../features/scans/ScansPage";
import { ScoringPage } from "../features/scoring/ScoringPage";
import { TracePage } from "../features/traces/TracePage";
import { TracesPage } from "../features/traces/TracesPage";
import { NotFound } from "./NotFound";

export default function AdminRoutes() {
  return (
    <Routes>
      <Route path="batches" element={<BatchesPage />} />
      <Route path="batches/new" element={<NewBatchPage />} />
      <Route path="batches/:id" element={<BatchPage />} />
      <Route path="items/:id" element={<ItemPage />} />
      <Route path="findings-lists/:id" element={<FindingsListPage />} />
      <Route path="traces" element={<TracesPage />} />
      <Route path="traces/:id" element={<TracePage />} />
      <Route path="findings" element={<FindingsPage />} />
      <Route path="checks" element={<ScoringPage />} />
      <Route path="runs" element={<RunsPage />} />
      <Route path="runs/:id" element={<OutputsPage />} />
      <Route path="scans" element={<ScansPage />} />
      <Route path="scans/:id" element={<ScanPage />} />
      <Route path="people" element={<PeoplePage />} />
      <Route path="jobs" element={<JobsPage />} />
      <Route path="log" element={<LogPage />} />
      <Route path="*" element={<NotFound />} />
    </Routes>
  );
}
