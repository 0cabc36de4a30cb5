import "@fontsource-variable/inter";
import "@mantine/core/styles.css";
import "@mantine/notifications/styles.css";
import "./base.css";
import { MantineProvider } from "@mantine/core";
import { Notifications, notifications } from "@mantine/notifications";
import { MutationCache, QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { BrowserRouter } from "react-router";
import { ApiError } from "../api/client";
import { watchActivity } from "../domain/activity";
import { styleNonce } from "../ui/nonce";
import { startChunkWorker } from "../viewer/chunks";
import { App } from "./App";
import { ErrorBoundary } from "./ErrorBoundary";
import { theme } from "./theme";

if (location.pathname.startsWith("/read")) startChunkWorker();
watchActivity(window);
// The library that stops the page from scrolling under a dialog reads the nonce from this global.
Object.assign(globalThis, { __webpack_nonce__: styleNonce() });

const queries: QueryClient = new QueryClient({
  defaultOptions: {
    queries: {
      retry: (failures, error) => error instanceof ApiError && error.transient && failures < 3,
      retryDelay: 400,
      // A filter by finding is refused only until the rule checks have been run.
      refetchInterval: ({ state: { error } }) =>
        error instanceof ApiError && error.code === "checks_behind" && 3000,
      // Send requests even when offline: the server may be local, and an error is more useful than a spinner.
      networkMode: "always",
      refetchOnReconnect: true,
    },
    mutations: { networkMode: "always" },
  },
  mutationCache: new MutationCache({
    // Any change may show on any page, and the pages are cheap to ask for again.
    onSuccess: () => void queries.invalidateQueries(),
    onError: (error, _variables, _context, mutation) => {
      if (!mutation.meta?.inline) notifications.show({ color: "red", message: error.message });
    },
  }),
});

// browser-check.js removes this element in a browser that is too old.
const root = document.getElementById("root");
if (root)
  createRoot(root).render(
    <MantineProvider theme={theme} forceColorScheme="dark" getStyleNonce={styleNonce}>
      <Notifications position="bottom-left" />
      <QueryClientProvider client={queries}>
        <BrowserRouter>
          <ErrorBoundary>
            <App />
          </ErrorBoundary>
        </BrowserRouter>
      </QueryClientProvider>
    </MantineProvider>,
  );
