import { defineConfig, globalIgnores } from "eslint/config";
import next from "eslint-config-next/core-web-vitals";
import typescript from "eslint-config-next/typescript";

/** A folder of lib/ imports only from the rows above its own. docs/architecture.md says what each is for. */
const LAYERS = [
  ["base"],
  ["crypto"],
  ["protocol"],
  ["secrets"],
  ["describe", "voting", "pricing"],
  ["policy", "screening"],
  ["report"],
  ["verify", "client"],
  ["platform"],
  ["evidence", "hook"],
  ["envelopes", "search"],
  ["people", "gates"],
  ["holds"],
  ["decisions", "tasks"],
  ["engine", "log-check", "log-admin", "pdf", "notify"],
  ["attestations"],
  ["upgrade"],
  ["retention", "backup"],
  ["http", "demo"],
  ["server"],
  ["cli"],
];
const PURE = [
  "base",
  "crypto",
  "protocol",
  "secrets",
  "describe",
  "voting",
  "pricing",
  "policy",
  "screening",
  "report",
  "verify",
];
const TESTS = ["**/*.test.ts", "tests/**", "e2e/**", "bench/**"];

const layerRules = LAYERS.flatMap((row, position) =>
  row.map((folder) => {
    const forbidden = LAYERS.slice(position)
      .flat()
      .filter((other) => other !== folder);
    const patterns = [
      {
        regex: `^(@/(app|components|lib/(${forbidden.join("|") || "app"}))|(\\.\\./)+(${LAYERS.flat().join("|")}))/`,
        message: "Import only from a row above, and through @/lib.",
      },
      ...(PURE.includes(folder)
        ? [{ regex: "^(node:(?!crypto$|vm$)|next|pg$|@/prisma)", message: "This folder is pure." }]
        : []),
    ];
    return {
      files: [`lib/${folder}/**`],
      ignores: TESTS,
      rules: { "no-restricted-imports": ["error", { patterns }] },
    };
  }),
);

export default defineConfig([
  globalIgnores([
    ".next",
    "dist",
    "prisma/generated",
    "test-results",
    "playwright-report",
    "next-env.d.ts",
    ".holdpoint",
  ]),
  next,
  typescript,
  {
    files: ["**/*.{ts,tsx}"],
    ignores: TESTS,
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }],
      "@typescript-eslint/no-floating-promises": "error",
    },
  },
  // Playwright's fixtures call a function named `use`, which is not React's.
  { files: ["e2e/**"], rules: { "react-hooks/rules-of-hooks": "off" } },
  ...layerRules,
  {
    files: ["components/**"],
    rules: {
      "no-restricted-imports": [
        "error",
        {
          patterns: [
            {
              regex: "^@/(app|lib/(?!base|protocol|describe|report))",
              message: "Components take props.",
            },
          ],
        },
      ],
    },
  },
]);
