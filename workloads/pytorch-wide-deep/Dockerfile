# The context is workloads/: docker build -t nodebench.local/pytorch-wide-deep:1 -f pytorch-wide-deep/Dockerfile .
FROM condaforge/miniforge3 AS build
RUN conda create --yes --prefix /torch --channel conda-forge python=3.12 numpy=2 'pytorch-cpu=2.13=cpu_generic*'

FROM debian:12-slim
COPY --from=build /torch /torch
COPY pytorch-wide-deep/train.py /train.py
ENV PATH=/torch/bin:$PATH
ENTRYPOINT ["python3", "/train.py"]
