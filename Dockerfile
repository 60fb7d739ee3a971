FROM golang:1.26-alpine AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
# What --version prints. The build does not see the checkout's history.
ARG VERSION
RUN CGO_ENABLED=0 go build -trimpath -o /programs/ \
    -ldflags="-s -w -X github.com/citestream/citestream/internal/app/cli.version=$VERSION" ./cmd/...

FROM alpine:3.22
# A new volume takes the owner of the folder that it is mounted on.
RUN mkdir -p /var/lib/citestream && chown 1000:1000 /var/lib/citestream
COPY --from=build /programs/ /usr/local/bin/
USER 1000:1000
# The user has no home, and fetched wiki pages need a cache.
ENV HOME=/tmp
WORKDIR /tmp
CMD ["pipeline", "--help"]
