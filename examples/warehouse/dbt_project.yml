name: bike_hire
version: "1.0.0"
profile: bike_hire
model-paths: [models]
seed-paths: [seeds]
