cdef extern from *:
    """
    #ifdef __GNUC__
    #define prefetch(address) __builtin_prefetch(address)
    #else
    #define prefetch(address)
    #endif
    """
    # Asks for memory that will be read soon. Any address is safe.
    void prefetch(const void* address) noexcept nogil
