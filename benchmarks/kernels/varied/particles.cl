// Moves particles that are stored as structs, and bounces them off the floor.
typedef struct {
    float x, y, z, vx, vy, vz, life;
    int bounces;
} Particle;

kernel void particles(global Particle* all, float dt) {
    global Particle* p = &all[get_global_id(0)];
    p->vy -= 9.81f * dt;
    p->x += p->vx * dt;
    p->y += p->vy * dt;
    p->z += p->vz * dt;
    if (p->y < 0) {
        p->y = -p->y;
        p->vy *= -0.8f;
        p->bounces++;
    }
    p->life -= dt;
}
