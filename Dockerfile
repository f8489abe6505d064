FROM node:24-bookworm AS build
WORKDIR /troupe
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY . .
RUN npm run build && npm prune --omit=dev --ignore-scripts

FROM node:24-bookworm-slim
RUN apt-get update \
  && apt-get install -y --no-install-recommends bubblewrap ca-certificates git procps git-lfs tini \
  && rm -rf /var/lib/apt/lists/* \
  && install -d -o node -g node /data /data/worktrees /workspaces \
  && ln -s /troupe/dist/main.js /usr/local/bin/troupe
COPY --from=build /troupe/package.json /troupe/
COPY --from=build /troupe/node_modules /troupe/node_modules
COPY --from=build /troupe/catalog /troupe/catalog
COPY --from=build /troupe/docs /troupe/docs
COPY --from=build /troupe/dist /troupe/dist

USER node
WORKDIR /workspaces
ENV TROUPE_HOME=/data/state TROUPE_WORKTREES=/data/worktrees
VOLUME /data
EXPOSE 7411
HEALTHCHECK CMD ["node", "-e", "fetch('http://127.0.0.1:7411/healthz').then(({ ok }) => process.exit(ok ? 0 : 1))"]
ENTRYPOINT ["tini", "--", "troupe"]
CMD ["serve", "--host", "0.0.0.0", "--no-open"]
