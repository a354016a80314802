# Build from the repository's root: docker build -f docker/Dockerfile -t riff .
# Debian, not Alpine: Temporal's native worker needs glibc.
FROM node:20-bookworm-slim AS build
WORKDIR /opt/riff
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
RUN node scripts/build.mjs && node scripts/assemble-image.mjs /opt/image

FROM node:20-bookworm-slim
# Temporal's native worker reads the system's certificates, not Node's.
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates && rm -rf /var/lib/apt/lists/*
COPY --from=build /opt/image /opt/riff
RUN ln -s /opt/riff/bin/riff.js /usr/local/bin/riff && install -d -o node -g node /data /blobs /project
ENV NODE_ENV=production RIFF_DATA=/data RIFF_HOST=0.0.0.0
USER node
# Mount riff.yaml and the flows here.
WORKDIR /project
EXPOSE 8765
HEALTHCHECK --interval=5s --timeout=3s --start-period=60s \
  CMD ["node", "-e", "fetch('http://127.0.0.1:8765/healthz').then(({ ok }) => process.exit(ok ? 0 : 1))"]
ENTRYPOINT ["riff"]
CMD ["gateway"]
