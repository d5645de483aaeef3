#include "../harness.hpp"

constexpr float SOFTENING = 0.01f;

struct alignas(16) Body {
  float x, y, z, mass;
};

struct Acceleration {
  float x, y, z;
};

void nbody(const Plan &plan) {
  unsigned n = plan.size;
  Body *bodies = uploaded<Body>(n, [](unsigned at) {
    return Body{unit(1, at), unit(2, at), unit(3, at), unit(4, at)};
  });
  Acceleration *accelerations = zeroed<Acceleration>(n);
  double microseconds = time_launches(plan, [&](unsigned) {
    queue().parallel_for(n, [=](sycl::id<1> i) UNALIASED {
      Body me = bodies[i];
      float ax = 0, ay = 0, az = 0;
      for (unsigned j = 0; j < n; j++) {
        Body other = bodies[j];
        float x = other.x - me.x, y = other.y - me.y, z = other.z - me.z;
        float inverse = 1.0f / sycl::sqrt(x * x + y * y + z * z + SOFTENING);
        float pull = other.mass * inverse * inverse * inverse;
        ax += pull * x;
        ay += pull * y;
        az += pull * z;
      }
      accelerations[i] = {ax, ay, az};
    });
  });
  reply(microseconds, accelerations, n);
}
