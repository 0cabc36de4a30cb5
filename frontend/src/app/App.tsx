import { lazy, Suspense } from "react";
import { Navigate, Route, Routes } from "react-router";
import { AccountPage } from "../features/accounts/AccountPage";
import { SignedIn, useMe } from "../features/accounts/SignedIn";
import { SignInPage, WelcomePage } from "../features/accounts/signIn";
import { DisputePage } from "../features/disputes/DisputePage";
import { DisputesPage } from "../features/disputes/DisputesPage";
import { DECISION_DRAFTS } from "../features/disputes/decisionDraft";
import { FindingsDisputePage } from "../features/disputes/FindingsDisputePage";
import { QuickDisputesPage } from "../features/disputes/QuickDisputesPage";
import { SETTLEMENT_DRAFTS } from "../features/disputes/settlementDraft";
import { useUnsentDrafts } from "../features/drafts/useUnsentDrafts";
import { FINDINGS_DRAFTS } from "../features/findingsReview/findingsDraft";
import { QueuePage } from "../features/queue/QueuePage";
import { ReadingPage } from "../features/reading/ReadingPage";
import { REVIEW_DRAFTS } from "../features/reading/reviewDraft";
import { NotFound } from "./NotFound";

const AdminRoutes = lazy(() => import("./AdminRoutes"));

export function App() {
  return (
    <Routes>
      <Route path="/sign-in" element={<SignInPage />} />
      <Route path="/welcome" element={<WelcomePage />} />
      <Route
        path="*"
        element={
          <SignedIn>
            <Pages />
          </SignedIn>
        }
      />
    </Routes>
  );
}

function Pages() {
  const me = useMe();
  const admin = me.role === "admin";
  useUnsentDrafts(me.pseudonym, REVIEW_DRAFTS);
  useUnsentDrafts(me.pseudonym, DECISION_DRAFTS);
  useUnsentDrafts(me.pseudonym, FINDINGS_DRAFTS);
  useUnsentDrafts(me.pseudonym, SETTLEMENT_DRAFTS);
  return (
    <Suspense>
      <Routes>
        <Route index element={<Navigate to={admin ? "/batches" : "/queue"} replace />} />
        <Route path="queue" element={<QueuePage />} />
        <Route path="read/*" element={<ReadingPage />} />
        {me.role !== "reviewer" && (
          <Route path="disputes">
            <Route index element={<DisputesPage />} />
            <Route path="quick" element={<QuickDisputesPage />} />
            <Route path="findings/:id" element={<FindingsDisputePage />} />
            <Route path=":id" element={<DisputePage />} />
          </Route>
        )}
        <Route path="account" element={<AccountPage />} />
        <Route path="*" element={admin ? <AdminRoutes /> : <NotFound />} />
      </Routes>
    </Suspense>
  );
}
