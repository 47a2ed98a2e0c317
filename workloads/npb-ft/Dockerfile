# The context is workloads/: docker build -f npb-ft/Dockerfile .
FROM gcc:12 AS build
COPY common /src/common
COPY npb-ft /src/npb-ft
WORKDIR /src/npb-ft
RUN cc -static -s -O3 -fopenmp -o /npb-ft \
    ft.c field.c fft.c problems.c ../common/nas.c ../common/options.c ../common/report.c -lm

FROM scratch
COPY --from=build /npb-ft /npb-ft
ENTRYPOINT ["/npb-ft"]
