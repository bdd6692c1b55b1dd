# tlafit with every toolchain that it probes. docs/machines.md says how to run it.
FROM node:22-trixie-slim

RUN apt-get update \
  && apt-get install -y --no-install-recommends \
    bubblewrap ca-certificates cargo cmake default-jdk-headless g++ git golang-go make maven python3 python3-venv \
  && rm -rf /var/lib/apt/lists/*

# The packages bring their binaries, or WebAssembly where those do not load, so none needs its install script.
WORKDIR /tmp/tlafit
COPY . .
RUN npm ci --ignore-scripts \
  && npm install --global --ignore-scripts "./$(npm pack --silent)" \
  && npm cache clean --force \
  && rm -rf /tmp/tlafit

# Any user id can use the cache, so that --user can name the owner of the mounted folder.
ENV TLAFIT_CACHE=/cache HOME=/tmp
WORKDIR /work
RUN tlafit setup && chmod -R a+rwX /cache
USER node
ENTRYPOINT ["tlafit"]
CMD ["--help"]
