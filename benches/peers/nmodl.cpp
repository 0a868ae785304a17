// The state update of hh.cpp, on a range of instances. Its arrays lie one after another, each `count` long.
#include "words.hpp"
#include "hh.cpp"

using namespace coreneuron;
double coreneuron::celsius;

static void state(int begin, int end, int count, double step, double *temperature, int *indices, double *voltages,
                  double *potentials, double *arrays) {
    hh_Instance instance;
    instance.global->usetable = 0;
    instance.celsius = temperature;
    instance.ion_ena = instance.ion_ek = potentials;
    double *next = arrays + begin;
    for (double **array : {&instance.m, &instance.h, &instance.n, &instance.minf, &instance.hinf, &instance.ninf,
                           &instance.mtau, &instance.htau, &instance.ntau, &instance.ena, &instance.ek}) {
        *array = next;
        next += count;
    }
    Memb_list list;
    list.nodecount = end - begin;
    list._nodecount_padded = count;
    list.nodeindices = list.pdata = indices + begin;
    list.instance = &instance;
    static thread_local NrnThread thread;
    thread._dt = step;
    thread._actual_v = voltages;
    nrn_state_hh(&thread, &list, 0);
}

EXPORT(state)
