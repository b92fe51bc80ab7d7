# Linted, and never built: see "Containers" in docs/operating.md.
FROM node:24-slim AS build
WORKDIR /source
COPY . .
# Packing installs and builds first. The lockfile then gives the package the very dependencies that were tested.
RUN npm pack \
  && tar --extract --file holdpoint-*.tgz \
  && cp package-lock.json package/ \
  && npm ci --prefix package --omit=dev --omit=optional --ignore-scripts --no-audit

FROM node:24-slim
COPY --from=build /source/package /opt/holdpoint
RUN ln -s /opt/holdpoint/bin/holdpoint.mjs /usr/local/bin/holdpoint \
  && install -d -o node -g node -m 700 /data
ENV HOLDPOINT_HOST=0.0.0.0 HOLDPOINT_DATA_DIR=/data PORT=3000
USER node
WORKDIR /data
# It holds the keys, also when the database is Postgres.
VOLUME /data
EXPOSE 3000
HEALTHCHECK --start-period=60s CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.PORT}/readyz`).then((reply) => process.exit(reply.ok ? 0 : 1), () => process.exit(1))"]
ENTRYPOINT ["holdpoint"]
CMD ["serve"]
