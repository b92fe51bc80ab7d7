import type { NextConfig } from "next";

const config: NextConfig = {
  poweredByHeader: false,
  agentRules: false,
  devIndicators: false,
  // Pages are loaded when they are first asked for, so a server that only answers gates stays
  // small.
  experimental: { preloadEntriesOnStart: false },
  images: { unoptimized: true },
  // `npm test` checks the types; doing it here too would only slow a first start.
  typescript: { ignoreBuildErrors: true },
};

export default config;
