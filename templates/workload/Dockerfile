# Only for publishing the workload as an image: nodebench itself builds from workload.yaml.
FROM gcc:12 AS build
COPY main.c /
RUN cc -static -s -O2 -o /my-workload /main.c

FROM scratch
COPY --from=build /my-workload /my-workload
ENTRYPOINT ["/my-workload"]
