import "@fontsource-variable/inter";
import "@fontsource-variable/jetbrains-mono";
import "./globals.css";
import type { Metadata, Viewport } from "next";
import { connection } from "next/server";
import type { ReactNode } from "react";
import { pageHost } from "@/lib/portal/server/page-host";
import { QueryProvider } from "./_data/query-provider";

export const metadata: Metadata = {
  title: { default: "Holdpoint", template: "%s · Holdpoint" },
  robots: { index: false },
  appleWebApp: { title: "Holdpoint" },
  icons: { icon: "/icon.svg", apple: "/icons/full-180.png" },
};

// The decision bar must stay above a phone's keyboard.
export const viewport: Viewport = { interactiveWidget: "resizes-content" };

export default async function RootLayout({
  children,
}: {
  children: ReactNode;
}): Promise<ReactNode> {
  // Every page is rendered for its request, because each carries its own CSP nonce.
  await connection();
  return (
    <html lang="en">
      <body className="flex h-dvh flex-col">
        {pageHost().demo && (
          <aside
            aria-label="Demo"
            className="bg-ink px-4 py-1 text-center text-xs text-balance text-surface"
          >
            <strong>Demo.</strong> The people, projects and results are made up. No command is run.
          </aside>
        )}
        <QueryProvider>{children}</QueryProvider>
      </body>
    </html>
  );
}
