FROM golang:1.26-alpine AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags="-s -w" -o /programs/ ./cmd/...

FROM alpine:3.22
COPY --from=build /programs/ /usr/local/bin/
USER 1000:1000
# The user has no home, and fetched wiki pages need a cache.
ENV HOME=/tmp
WORKDIR /tmp
CMD ["pipeline", "--help"]
