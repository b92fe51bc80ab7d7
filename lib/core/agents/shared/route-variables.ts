/** They decide which way the hook's requests go, and whose certificate it believes. */
export const ROUTE_VARIABLES: string[] = [
  ...["HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy", "NO_PROXY", "no_proxy"],
  "NODE_EXTRA_CA_CERTS",
];
